class Relay:
    """Stands between a context's pages and their server, so that a test can take the socket away."""

    def __init__(self, context):
        self._sockets, self._is_down = [], False
        context.route_web_socket("**/ws/", self._connect)

    def cut(self):
        """Closes the first page's socket, and refuses new ones."""
        self._is_down = True
        self._sockets[0][0].close(code=1013)

    def mend(self):
        self._is_down = False

    def _connect(self, socket):
        if self._is_down:
            socket.close(code=1013)
        else:
            self._sockets.append((socket, socket.connect_to_server()))
