"""Where each kind of file keeps its picture and its metadata. Nothing here decodes pixels."""
