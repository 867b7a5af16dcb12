// The byte streams between the guest and the tool: the host port's channels, and the UART.
#pragma once

#include <cstdint>
#include <deque>
#include <string>

#include "event.h"
#include "vexlab/host_port.h"

struct Stream {
  std::deque<uint8_t> to_guest;
  std::string to_host;

  uint32_t take(unsigned count) {
    uint32_t value = 0;
    for (unsigned i = 0; i < count && !to_guest.empty(); i++) {
      value |= uint32_t{to_guest.front()} << 8 * i;
      to_guest.pop_front();
    }
    return value;
  }

  void put(uint32_t value, unsigned count) {
    for (unsigned i = 0; i < count; i++) to_host.push_back(static_cast<char>(value >> 8 * i));
  }
};

class Streams {
 public:
  static constexpr unsigned kConsole = HOST_CHANNELS;

  Stream& operator[](unsigned channel) { return streams_[channel]; }

  uint32_t read_port(uint32_t offset) {
    Stream& stream = streams_[channel_of(offset)];
    switch (offset % HOST_CHANNEL_STRIDE) {
      case HOST_AVAILABLE:
        return stream.to_guest.size();
      case HOST_BYTE:
        return stream.take(1);
      case HOST_WORD:
        return stream.take(4);
      default:
        return 0;
    }
  }

  void write_port(uint32_t offset, uint32_t value, std::deque<Event>& events) {
    unsigned channel = channel_of(offset);
    auto report = [&](Kind kind) {
      Event event{};
      event.kind = kind;
      event.number = channel;
      events.push_back(event);
    };
    switch (offset % HOST_CHANNEL_STRIDE) {
      case HOST_REQUEST:
        return report(Kind::InputWanted);
      case HOST_FLUSH:
        return report(Kind::Output);
      case HOST_BYTE:
        return streams_[channel].put(value, 1);
      case HOST_WORD:
        return streams_[channel].put(value, 4);
    }
  }

 private:
  static unsigned channel_of(uint32_t offset) {
    return offset / HOST_CHANNEL_STRIDE % HOST_CHANNELS;
  }

  Stream streams_[HOST_CHANNELS + 1];
};
