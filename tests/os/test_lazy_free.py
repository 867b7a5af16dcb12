"""A freed key comes back when its last page has gone and never before, whatever maps pages."""

import io
import random
import struct

import pytest

from tests.os.cases import LIMIT

PAGES = 12
CALLS = 500


class Model:
    """The key of each mapped page, and the keys that the program holds."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pages, self.held = {}, set()
        self.calls, self.results = [], []
        self.ever_held, self.passed_over, self.came_back = set(), 0, 0

    def _call(self, kind, first=0, count=0, other=0, result=0):
        self.calls.append((ord(kind), first, count, other))
        self.results.append(result)

    def _span(self, first=None):
        first = self.random.randrange(PAGES) if first is None else first
        return range(first, min(PAGES, first + self.random.randint(1, 3)))

    def _mapped_span(self):
        span = self._span(self.random.choice(sorted(self.pages)))
        return span if all(page in self.pages for page in span) else span[:1]

    def allocate(self):
        free = [key for key in range(1, 64) if key not in self.held]
        key = next(key for key in free if key not in self.pages.values())
        self.passed_over += key != free[0]
        self.came_back += key in self.ever_held
        self.held.add(key)
        self.ever_held.add(key)
        self._call("a", result=key)

    def free(self):
        key = self.random.choice(sorted(self.held))
        self.held.remove(key)
        self._call("f", other=key)

    def map(self):
        span = self._span()
        self.pages |= dict.fromkeys(span, 0)
        self._call("m", span.start, len(span))

    def unmap(self):
        span = self._span()
        self.pages = {page: key for page, key in self.pages.items() if page not in span}
        self._call("u", span.start, len(span))

    def tag(self):
        span, key = self._mapped_span(), self.random.choice([0, *sorted(self.held)])
        self.pages |= dict.fromkeys(span, key)
        self._call("t", span.start, len(span), key)

    def keep_keys(self):
        span = self._mapped_span()
        self._call(self.random.choice("pd"), span.start, len(span), self.random.choice([0, 1, 3]))

    def move(self):
        source, target = self.random.choice(sorted(self.pages)), self._span()
        if source in target:
            return
        leaves_source = len(target) == 1 and self.random.random() < 0.5
        key = self.pages[source] if leaves_source else self.pages.pop(source)
        self.pages |= dict.fromkeys(target, key)
        self._call("k" if leaves_source else "r", source, len(target), target.start)

    def step(self):
        choices = [self.map, self.unmap]
        choices += [self.allocate] * 3 * (len(self.held) < 4) + [self.free] * 2 * bool(self.held)
        choices += [self.tag, self.tag, self.keep_keys, self.move] * bool(self.pages)
        self.random.choice(choices)()


@pytest.mark.parametrize("seed", range(2))
def test_random_mapping_calls_against_a_model(boot_guest, program, seed):
    model = Model(seed)
    while len(model.calls) < CALLS:
        model.step()
    assert min(model.passed_over, model.came_back) > 20

    running = boot_guest("lazy-free")
    running.read_stdin = io.BytesIO(b"".join(struct.pack("<4i", *c) for c in model.calls)).read
    result = running.run_program(program("mapping_calls.c"), limit=LIMIT)
    assert [int(line) for line in result.stdout.split()] == model.results
