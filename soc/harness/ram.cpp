// Most of RAM is still zero after a boot, so a snapshot holds only the other pages.

#include "ram.h"

#include <algorithm>

#include "verilated_save.h"

void Ram::save(VerilatedSerialize& out) const {
  for (uint32_t first = 0; first < kWords; first += kPageWords) {
    const uint32_t* page = &words_[first];
    bool used = std::any_of(page, page + kPageWords, [](uint32_t word) { return word != 0; });
    out << used;
    if (used) out.write(page, kPageWords * 4);
  }
}

void Ram::restore(VerilatedDeserialize& in) {
  for (uint32_t first = 0; first < kWords; first += kPageWords) {
    bool used;
    in >> used;
    if (used) in.read(&words_[first], kPageWords * 4);
  }
}
