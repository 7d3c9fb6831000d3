from .embedding import Embeddings as Embeddings
from .embedding import embed as embed
from .recogniser import Recogniser as Recogniser
from .verification import Verification as Verification
from .verification import verify as verify
