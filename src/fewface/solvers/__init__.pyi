from .cluster import run_jobs as run_jobs
from .low_rank import robust_pca as robust_pca
from .sparse_coding import lasso as lasso
