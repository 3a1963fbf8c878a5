"""A talk or a lesson as one HTML file. Every picture is drawn here, and its script only chooses one."""
