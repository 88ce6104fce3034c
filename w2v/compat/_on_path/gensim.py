"""What `import gensim` finds under `w2v run`, and in a worker. It makes way for the drop-in."""

import sys
from importlib import import_module

from w2v.compat import install

sys.modules[__name__] = import_module("w2v.compat.gensim")
install()
