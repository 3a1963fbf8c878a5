"""The topics, without Qt. Each folder declares one in its `TOPIC`, and `registry` lists them."""
