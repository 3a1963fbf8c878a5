"""Questions about a Network.

In `fields`, `meshes` and `profiles`, which sample it for plots, `axis` or `axes` are the plotted inputs.
`fixed` has a value for every input, and those that are not plotted are held at it; left out, at zero.
"""
