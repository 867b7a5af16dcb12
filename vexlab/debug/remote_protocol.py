"""The packets of GDB's remote protocol, on a loopback socket."""

import select
import socket

_INTERRUPT = b"\x03"


class Connection:
    def __init__(self) -> None:
        # Never another interface: the protocol has no authentication.
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = "{}:{}".format(*self._listener.getsockname())
        self._socket: socket.socket | None = None

    def accept(self) -> None:
        with self._listener:
            self._socket, _peer = self._listener.accept()
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def close(self) -> None:
        self._listener.close()
        if self._socket:
            self._socket.close()
        self._socket = None

    def _byte(self) -> bytes:
        if self._socket is None or not (byte := self._socket.recv(1)):
            raise ConnectionError("GDB has gone")
        return byte

    def receive(self) -> str:
        while self._byte() != b"$":
            continue
        packet = b"".join(iter(self._byte, b"#"))
        # The checksum. TCP has already done its work.
        self._byte(), self._byte()
        self._send(b"+")
        return packet.decode(errors="replace")

    def _send(self, data: bytes) -> None:
        if self._socket:
            self._socket.sendall(data)

    def send(self, packet: str) -> None:
        data = packet.encode()
        self._send(b"$%s#%02x" % (data, sum(data) % 256))

    def wants_to_interrupt(self) -> bool:
        while self._socket and select.select([self._socket], [], [], 0)[0]:
            if self._byte() == _INTERRUPT:
                return True
        return False
