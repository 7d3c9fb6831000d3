from .errors import FewFaceError as FewFaceError
from .gallery import Gallery as Gallery
from .methods import *  # noqa: F403
