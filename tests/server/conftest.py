import pytest

from tests.server.running import serving


@pytest.fixture(scope="session")
def server(own_cache, taught_model, directions_model):
    with serving(taught_model, directions_model, "--allow-origin", "HTTPS://Friend.example:443/") as server:
        yield server
        # Nothing that any test sent was logged, and nothing failed.
        assert server.stop() == 0
        assert server.log.endswith(f"Serving en to de, en to gsw, de to en, gsw to en at {server.url}\n")
