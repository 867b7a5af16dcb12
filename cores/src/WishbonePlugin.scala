// The core's one Wishbone master, shared by the data cache, the walker and the instruction cache.
//
// It carries one transfer at a time, in order, so a walk or a refill sees every earlier store.
// A store to main RAM cannot fail, and retires as soon as it is taken. Any other store waits for
// the bus to answer, so that an error becomes a precise access fault.
package vexlab

import spinal.core._
import spinal.lib._
import spinal.lib.bus.wishbone.Wishbone
import vexriscv.plugin.{DBusCachedPlugin, IBusCachedPlugin, Plugin}
import vexriscv.{ExceptionCause, ExceptionService, VexRiscv}

object WishbonePlugin {
  val StoreAccessFault = 7

  // Wishbone's cycle types.
  val Classic = 0
  val Burst = 2
  val EndOfBurst = 7
}

class WishbonePlugin extends Plugin[VexRiscv] {
  import WishbonePlugin._

  var walkerBus: WalkerBus = null
  var storeFault: Flow[ExceptionCause] = null

  override def setup(pipeline: VexRiscv): Unit = {
    walkerBus = WalkerBus()
    storeFault = pipeline.service(classOf[ExceptionService]).newExceptionPort(pipeline.writeBack)
  }

  override def build(pipeline: VexRiscv): Unit = pipeline plug new Area {
    val dataCache = pipeline.service(classOf[DBusCachedPlugin]).dBus.setAsDirectionLess()
    val codeCache = pipeline.service(classOf[IBusCachedPlugin]).iBus.setAsDirectionLess()
    require(dataCache.p.bytePerLine == codeCache.p.bytePerLine)

    val bus = master(Wishbone(dataCache.p.getWishboneConfig())).setName("bus")
    val ramBase = in(UInt(32 bits)).setName("ramBase")
    val ramMask = in(UInt(32 bits)).setName("ramMask")

    val busy = RegInit(False)
    val forData, forWalker, forCode, write, burst, posted = Reg(Bool())
    val word = Reg(UInt(30 bits))
    val data = Reg(Bits(32 bits))
    val lanes = Reg(Bits(4 bits))

    val wordInLine = word(0, log2Up(dataCache.p.burstSize) bits)
    val last = !burst || wordInLine.andR
    val answered = busy && (bus.ACK || bus.ERR)
    val free = !busy || answered && last
    val storeWaiting = busy && write && !posted

    bus.CYC := busy
    bus.STB := busy
    bus.WE := write
    bus.ADR := word
    bus.SEL := lanes
    bus.DAT_MOSI := data
    bus.BTE := 0
    bus.CTI := burst ? (last ? B(EndOfBurst, 3 bits) | B(Burst, 3 bits)) | B(Classic, 3 bits)

    // A waiting store is still on offer from the cache, and must not be taken twice.
    val dataWanted = dataCache.cmd.valid && !storeWaiting
    val needsNoAnswer = !dataCache.cmd.wr || (dataCache.cmd.address & ~ramMask) === ramBase
    dataCache.cmd.ready := storeWaiting ? answered | (free && needsNoAnswer)
    walkerBus.address.ready := free && !dataWanted
    codeCache.cmd.ready := free && !dataWanted && !walkerBus.address.valid

    when(answered) { wordInLine := wordInLine + 1 }
    when(free) {
      busy := dataWanted || walkerBus.address.valid || codeCache.cmd.valid
      List(forData, forWalker, forCode, write, burst).foreach(_ := False)
      lanes.setAll()
      data := dataCache.cmd.data
      posted := needsNoAnswer
      when(dataWanted) {
        forData := True
        word := dataCache.cmd.address >> 2
        write := dataCache.cmd.wr
        burst := dataCache.cmd.isBurst
        when(dataCache.cmd.wr) { lanes := dataCache.cmd.mask }
      } elsewhen (walkerBus.address.valid) {
        forWalker := True
        word := walkerBus.address.payload >> 2
      } otherwise {
        forCode := True
        word := codeCache.cmd.address >> 2
        burst := True
      }
    }

    val readData = RegNext(bus.DAT_MISO)
    val readError = RegNext(False)
    readError setWhen (bus.ERR) // check: bus-error-on-read
    def readAnswered(owner: Bool): Bool = RegNext(answered && owner && !write) init False

    dataCache.rsp.valid := readAnswered(forData)
    dataCache.rsp.data := readData
    dataCache.rsp.error := readError
    dataCache.rsp.last := True
    walkerBus.response.valid := readAnswered(forWalker)
    walkerBus.response.data := readData
    walkerBus.response.error := readError
    codeCache.rsp.valid := readAnswered(forCode)
    codeCache.rsp.data := readData
    codeCache.rsp.error := readError

    storeFault.valid := False
    storeFault.valid setWhen (storeWaiting && bus.ERR) // check: bus-error-on-write
    storeFault.code := StoreAccessFault
    storeFault.badAddr := pipeline.writeBack.input(pipeline.config.REGFILE_WRITE_DATA).asUInt
  }
}
