"""The Jupyter server's connection to the page, without the wait that TCP adds to small messages."""

from typing import Any

from jupyter_server.gateway.connections import GatewayWebSocketConnection
from jupyter_server.gateway.gateway_client import GatewayClient
from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection


class Connection(ZMQChannelsWebsocketConnection):
    """For `ServerApp.kernel_websocket_connection_class`.

    A kernel says that it is busy before it answers. Nagle's algorithm would hold the answer back
    until the browser's system has acknowledged that, which it puts off for 40 ms.
    """

    def __new__(cls, **options: Any) -> Any:
        # Setting the class replaces the server's own choice for kernels behind a gateway.
        if GatewayClient.instance().gateway_enabled:
            return GatewayWebSocketConnection(**options)
        return super().__new__(cls, **options)

    def connect(self) -> Any:
        self.websocket_handler.set_nodelay(True)
        return super().connect()
