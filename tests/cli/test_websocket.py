from unittest.mock import Mock

from jupyter_server.gateway.connections import GatewayWebSocketConnection
from jupyter_server.gateway.gateway_client import GatewayClient
from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection
from jupyter_server.services.kernels.websocket import KernelWebsocketHandler

from workbench.cli.websocket import Connection


def test_small_messages_go_at_once(monkeypatch):
    monkeypatch.setattr(ZMQChannelsWebsocketConnection, "connect", lambda _: "connected")
    handler = Mock(spec=KernelWebsocketHandler)
    assert Connection(websocket_handler=handler).connect() == "connected"
    handler.set_nodelay.assert_called_once_with(True)


def test_kernels_behind_a_gateway_keep_their_own_connection(monkeypatch):
    monkeypatch.setattr(GatewayClient, "gateway_enabled", True)
    made = Connection(websocket_handler=Mock(spec=KernelWebsocketHandler))
    assert type(made) is GatewayWebSocketConnection
