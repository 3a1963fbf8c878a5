"""The network diagram: its layout, links, thumbnails and captions."""
