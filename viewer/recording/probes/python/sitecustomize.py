"""Start the probe in any Python that has this folder in its path, and then run the `sitecustomize` that this hides.

Every Python that the program starts reads this file, however old it is, so it has no newer syntax than Python 2.
"""

import os
import sys

if sys.version_info[:2] >= (3, 9):
    __import__("heapglass_probe").start()
sys.path[:] = [_folder for _folder in sys.path if _folder != os.path.dirname(__file__)]

if __name__ == "sitecustomize":
    _this_module = sys.modules.pop(__name__)  # Python 2 would clear the variables of a module that nothing holds.
    __import__(__name__)  # If there is no other, `site` expects the ImportError.
