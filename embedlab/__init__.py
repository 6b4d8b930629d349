"""How well does a Boolean matrix embed in half spaces?

Rows are concepts and columns are points. Every answer is a bracket with evidence, which
``embedlab.verify`` replays in exact arithmetic. Start with ``embedlab.analyze``.
"""

import lazy_loader as _lazy_loader

__version__ = "0.1.0"

# The public names are those of __init__.pyi. Each is imported on first use.
__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)
