from .low_rank import robust_pca as robust_pca
from .sparse_coding import lasso as lasso
