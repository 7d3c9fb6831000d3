from fewface.faces.face import CROP_SHAPE as CROP_SHAPE
from fewface.faces.face import Face as Face
from fewface.faces.face import Quality as Quality
from fewface.models.embedding import embed_faces as embed_faces
from fewface.models.finding import find_faces as find_faces
from fewface.models.finding import ready_face as ready_face

from .decoding import Source as Source
from .decoding import open_photo as open_photo
from .decoding import read_grey as read_grey
from .decoding import read_photo as read_photo
from .drawing import draw_names as draw_names
from .encoded import EncodedPhoto as EncodedPhoto
from .formats import is_photo as is_photo
from .formats import walk_files as walk_files
from .pixels import MAX_PIXELS as MAX_PIXELS
from .pixels import Box as Box
