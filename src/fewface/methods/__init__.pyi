# A line here makes a method public; its command-line name is the class name in lower case.
from .default import FewFace as FewFace
