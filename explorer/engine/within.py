from explorer.engine.kinds import Kind

VIEWS: dict[str, Kind] = {}
