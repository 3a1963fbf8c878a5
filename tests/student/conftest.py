from tests.ui.conftest import lasting_messages, launch, window  # noqa: F401
