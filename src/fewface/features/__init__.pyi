from fewface.models.transformer import Embedding as Embedding

from .block_lda import BlockLDA as BlockLDA
from .gabor import Gabor as Gabor
from .lbp import LBP as LBP
from .lighting import Equalise as Equalise
from .lighting import Pixels as Pixels
from .lighting import TanTriggs as TanTriggs
from .random_faces import RandomFaces as RandomFaces
