"""`--load`, against a mock programmer and a mock BIOS. test_boot.py has the real BIOS."""

import binascii
import os
import random
import threading
import tty
from contextlib import suppress

import pytest

from vexlab.base.errors import LabError
from vexlab.boards import line, loading, sending, serial_boot, terminal
from vexlab.model.board import all_boards
from vexlab.systems.interface import BoardImage

IMAGES = [
    BoardImage("first", 0x4000_0000, random.Random(1).randbytes(40 * 251)),
    BoardImage("last", 0x4100_0000, random.Random(2).randbytes(252)),
]
WANTED = {
    image.address + offset: byte for image in IMAGES for offset, byte in enumerate(image.contents)
}


class Bios:
    """It is at its prompt, since it asked for images before anyone listened."""

    def __init__(self):
        self._own_end, self._host_end = os.openpty()
        tty.setraw(self._host_end)
        self.port = os.ttyname(self._host_end)
        self.boots = []

    def start(self, boots=1, answer=b"K"):
        threading.Thread(target=self._run, args=(boots, answer), daemon=True).start()

    def _run(self, boots, answer):
        with suppress(OSError), open(self._own_end, "rb", closefd=False) as stream:
            while stream.readline() != b"serialboot\n":
                pass
            for _ in range(boots):
                os.write(self._own_end, serial_boot.REQUEST)
                while not stream.readline().endswith(b"z6IHG7cYDID6o\n"):
                    pass
                self._load(stream, answer)
                os.write(self._own_end, b"the program speaks\n")

    def _load(self, stream, answer):
        memory = {}
        while header := stream.read(3):
            body = stream.read(header[0] + 1)
            intact = binascii.crc_hqx(body, 0) == int.from_bytes(header[1:])
            address = int.from_bytes(body[1:5])
            memory.update(enumerate(body[5:], address))
            if body[0] == 2:
                self.boots.append((address, memory))
            os.write(self._own_end, answer if intact else b"C")
            if body[0] == 2:
                return


@pytest.fixture
def bios(monkeypatch):
    monkeypatch.setattr(serial_boot, "QUIET_SECONDS", 0.1)
    mock = Bios()
    yield mock
    os.close(mock._host_end)


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Call it with a port, and the status that the programmer is to end with."""

    def run(port, status=0):
        programmer = tmp_path / "openFPGALoader"
        programmer.write_text(f'#!/bin/sh\necho "$*" > {tmp_path}/call\nexit {status}\n')
        programmer.chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path))
        loading.load(all_boards()["ulx3s"], tmp_path / "vexlab.bit", IMAGES, str(port))

    return run


def test_load_programs_sends_and_sends_again_after_a_reset(bios, load, tmp_path, capfd):
    bios.start(boots=2)
    load(bios.port)
    assert (tmp_path / "call").read_text() == f"--board ulx3s {tmp_path}/vexlab.bit\n"
    assert bios.boots == [(0x4100_0000, WANTED)] * 2
    assert capfd.readouterr().out.count("the program speaks") == 2


def test_a_programmer_that_fails_stops_the_load(bios, load):
    with pytest.raises(LabError, match="could not program the Radiona ULX3S"):
        load(bios.port, status=1)


def test_a_missing_port_is_named(load, tmp_path, monkeypatch):
    monkeypatch.setattr(line, "REAPPEAR_SECONDS", 0)
    with pytest.raises(LabError, match=r"Cannot open the serial port .*absent"):
        load(tmp_path / "absent")


def test_a_damaged_frame_stops_the_load(bios, load):
    bios.start(answer=b"C")
    with pytest.raises(LabError, match="first failed with a wrong checksum"):
        load(bios.port)
    assert bios.boots == []


def test_a_silent_board_is_given_up_on(bios):
    with line.opened(bios.port, patience=0.1) as serial:
        with pytest.raises(LabError, match="did not ask for images"):
            serial_boot.await_request(serial, terminal.show)
        with pytest.raises(LabError, match="gave no answer"):
            serial_boot.answer_request(serial, IMAGES[1:], 0)
        with pytest.raises(LabError, match="must be running Linux"):
            sending.send(serial, "name", b"contents")


def test_two_consoles_cannot_share_a_port(bios):
    with line.opened(bios.port), pytest.raises(LabError, match="leave any other console"):
        line.opened(bios.port).__enter__()
