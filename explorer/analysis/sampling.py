"""What the plots draw, at screen resolution, for any window: curves, heat maps and meshes.

`axis` or `axes` are the plotted inputs. `fixed` has a value for every input, and those that are not plotted
are held at it; left out, they are held at zero.
"""

from explorer.analysis.fields import Field, field
from explorer.analysis.meshes import mesh_axis
from explorer.analysis.profiles import Profile, profile
from explorer.analysis.traces import Trace

__all__ = ["Field", "Profile", "Trace", "field", "mesh_axis", "profile"]
