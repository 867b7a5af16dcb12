// Finds the key of a keyed page, and keeps it beside that page's entry in the data TLB.
//
// The key table hangs from a slot of the root table, so whatever protects the one protects the
// other. Its words are laid out like entries, and the walker reads them with its usual checks.
package vexlab

import spinal.core._

object KeyStatus extends SpinalEnum {
  val Unknown, Found, Absent, Unreadable = newElement()
}

case class CachedKey() extends Bundle {
  val status = KeyStatus()
  val key = UInt(KeyPlugin.KeyWidth bits)
}

class KeyLookup(mmu: Sv32Plugin) extends Area {
  private val (port, walker) = (mmu.data, mmu.walker)
  private def slotOf(page: UInt) = page(0, log2Up(mmu.tlbEntries) bits)

  val cache = Mem(CachedKey(), mmu.tlbEntries)
  val cached = cache.readAsync(slotOf(port.virtual >> 12))
  val keyed = port.translated && port.tlb.hit && port.page.marked && port.page.user

  // Three reads: the root's slot, the directory, the table of keys.
  val active = RegInit(False)
  val readsDone = Reg(UInt(2 bits))
  val present = walker.word(Isa.KEY_WORD_PRESENT_BIT)
  val unreadable = walker.refused || walker.busError
  val finished = active && (unreadable || walker.answered && (!present || readsDone === 2))

  port.miss setWhen (keyed && cached.status === KeyStatus.Unknown)
  walker.borrowed setWhen (active)
  when(!walker.busy && port.wantsWalk && keyed) {
    active := True
    readsDone := 0
    walker.address(11 downto 2) := Isa.KEY_DIRECTORY_SLOT
  } elsewhen (finished) {
    active := False
    walker.busy := False
  } elsewhen (active && walker.answered) {
    readsDone := readsDone + 1
    when(readsDone === 0) { walker.address(11 downto 2) := walker.page >> 10 }
  }

  val learned = CachedKey()
  learned.key := walker.word(Isa.KEY_WORD_SHIFT, KeyPlugin.KeyWidth bits).asUInt
  learned.status := KeyStatus.Found
  when(!present) { learned.status := KeyStatus.Absent } // check: key-word-present
  when(unreadable) { learned.status := KeyStatus.Unreadable } // check: key-word-readable
  when(!active) { learned.status := KeyStatus.Unknown }

  // A flush needs no part here: it drops the entry, and the key goes when the entry is next filled.
  val store = CombInit(finished)
  store setWhen (walker.result.valid && mmu.walkingForData) // check: new-entry-forgets-key
  cache.write(slotOf(walker.page), learned, store)
}
