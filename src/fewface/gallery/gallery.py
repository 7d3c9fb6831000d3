"""The one class that the command line, the web page and applications call."""

from fewface.gallery.archives import Archiving
from fewface.gallery.auditing import Auditing
from fewface.gallery.explaining import Explaining
from fewface.gallery.exporting import Exporting
from fewface.gallery.grouping import Grouping


class Gallery(Explaining, Auditing, Grouping, Exporting, Archiving):
    """People, their faces and a scanned collection, in one SQLite file that its first use creates.

    Any number of threads may share one, and other processes may change its file meanwhile.
    Every change is saved when its call returns. A photo is a path, a file's bytes, a PIL image,
    an RGB or grey array, or a `Face` from an earlier answer. A person is given by name or, where
    they have one, by their own ID. Each base class holds the methods of one job.

    Parameters
    ----------
    path : path
        Or ":memory:", for a gallery that lasts as long as the object.
    weights : path or bool, optional
        A folder of pretrained weights, True for the installed ones, or False for none.
        By default a gallery keeps to what made it, and a new one takes any that are installed.
    device : {"cpu", "cuda"}
        For the methods other than the default.
    """
