from .errors import FewFaceError as FewFaceError
from .gallery import Gallery as Gallery
from .methods import *  # noqa: F403
from .models.weights import fetch_weights as fetch_weights
from .recognition import embed as embed
from .recognition import verify as verify
