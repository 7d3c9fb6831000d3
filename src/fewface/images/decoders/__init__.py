"""One module for each decoder, imported when a file needs it. Each has `opened(data)`.

A decoder is handed only what the picture needs, so nothing that lies beside it can be in the way.
Pillow's readers are called directly: Image.open would need a plugin registered and Pillow's pixel
limit, which is below a recent phone's, raised for the whole process.
"""
