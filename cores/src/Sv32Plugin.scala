// Address translation for fetches and for loads and stores: Sv32, then PMP on the physical address.
//
// A refusal by the page tables is a page fault. Any other refusal, during the walk or after it, is
// an access fault. There are no ASIDs, and a write of satp empties the TLBs.
package vexlab

import scala.collection.mutable.ArrayBuffer
import spinal.core._
import vexriscv.Riscv.{CSR, SFENCE_VMA, rs1Range}
import vexriscv._
import vexriscv.plugin._

class Sv32Plugin(val tlbEntries: Int, canTranslate: Boolean = true) extends Plugin[VexRiscv] with MemoryTranslator {
  object IS_SFENCE extends Stageable(Bool())

  private val buses = ArrayBuffer[(Requester, MemoryTranslatorBus)]()
  var fetch, data: Port = null
  var walker: Walker = null
  var paging, mprv, sum, mxr, walkingForData: Bool = null
  var root: UInt = null

  /** The bus plugins pass their `Requester` as `args`. */
  override def newTranslationPort(priority: Int, args: Any): MemoryTranslatorBus = {
    buses += args.asInstanceOf[Requester] -> MemoryTranslatorBus(MemoryTranslatorBusParameter())
    buses.last._2
  }

  /** A later plugin may set `miss`, `pageFault`, `accessFault` and `markUnderstood`. */
  class Port(requester: Requester, privilege: UInt, val intent: Intent, atomic: Bool) extends Area {
    val bus = buses.toMap.apply(requester)
    val virtual = bus.cmd.last.virtualAddress
    val translated = Bool(canTranslate) && paging && privilege =/= Privilege.Machine
    val tlb = new Tlb(tlbEntries, virtual >> 12)
    val page = tlb.translation
    val miss = CombInit(translated && !tlb.hit && !tlb.failed)
    val physical = translated ? (page.frame @@ virtual(11 downto 0)) | virtual

    val pageFault, accessFault, markUnderstood = False
    when(translated && tlb.hit) {
      val inUserMode = privilege === Privilege.User
      pageFault setWhen (intent.read && !page.readable && !(mxr && page.executable)) // check: page-read
      pageFault setWhen (intent.write && !page.writable) // check: page-write
      pageFault setWhen (intent.execute && !page.executable) // check: page-execute
      pageFault setWhen (inUserMode && !page.user) // check: page-user
      pageFault setWhen (!inUserMode && page.user && !sum) // check: page-sum
      pageFault setWhen (!inUserMode && page.user && intent.execute) // check: page-user-code
      pageFault setWhen (!page.accessed) // check: page-accessed
      pageFault setWhen (intent.write && !page.dirty) // check: page-dirty
      accessFault setWhen (page.beyondAddressSpace) // check: page-within-address-space
      accessFault setWhen (page.marked && !markUnderstood) // check: page-mark-understood
    } elsewhen (translated) {
      pageFault := tlb.failure.isPageFault
      accessFault := True
    }

    val decision = pipeline.service(classOf[PmpService]).decide(PhysicalAccess(requester, physical, privilege, intent))
    val onDevice = Attributes.isDevice(physical)
    accessFault setWhen (!decision.allow) // check: access-obeys-pmp
    // A prefetch could trigger a device, and the cache can do atomics only on lines that it holds.
    accessFault setWhen (onDevice && intent.execute) // check: no-fetch-from-devices
    accessFault setWhen (onDevice && atomic) // check: no-atomics-on-devices

    // The caches raise a page fault when `isPaging` is set and an access fault when it is not.
    bus.rsp.exception := !miss && (pageFault || accessFault)
    bus.rsp.isPaging := pageFault
    bus.rsp.refilling := miss
    bus.rsp.physicalAddress := physical
    bus.rsp.isIoAccess := onDevice
    bus.rsp.bypassTranslation := !translated
    List(bus.rsp.allowRead, bus.rsp.allowWrite, bus.rsp.allowExecute).foreach(_ := True)

    val wantsWalk = bus.cmd.last.isValid && miss
  }

  override def setup(pipeline: VexRiscv): Unit = {
    val decoder = pipeline.service(classOf[DecoderService])
    decoder.addDefault(IS_SFENCE, False)
    decoder.add(SFENCE_VMA, List(IS_SFENCE -> True, pipeline.config.RS1_USE -> True))

    paging = RegInit(False)
    mprv = RegInit(False)
    sum = RegInit(False)
    mxr = RegInit(False)
    root = Reg(UInt(20 bits)) init 0
  }

  override def build(pipeline: VexRiscv): Unit = {
    import pipeline.config._
    import pipeline.{execute, memory}
    val csr = pipeline.service(classOf[CsrPlugin])
    val dataBus = pipeline.service(classOf[DBusCachedPlugin])

    csr.rw(CSR.SATP, 31 -> paging, 0 -> root)
    csr.rw(CSR.SSTATUS, 19 -> mxr, 18 -> sum)
    csr.rw(CSR.MSTATUS, 19 -> mxr, 18 -> sum, 17 -> mprv)
    // Only mret and sret lower the mode, so this is their rule for MPRV.
    mprv clearWhen (!csr.isMachine()) // check: mprv-cleared-below-machine

    val dataPrivilege = CombInit(csr.privilege)
    when(mprv && csr.isMachine()) { dataPrivilege := pipeline(MPP) } // check: mprv-lowers-data-privilege
    val writes = memory.input(dataBus.MEMORY_WR)
    val modifies = memory.input(dataBus.MEMORY_AMO)
    val atomic = modifies || memory.input(dataBus.MEMORY_LRSC)

    fetch = new Port(Requester.Fetch, csr.privilege, Intent(False, False, True), False).setName("mmu_fetch")
    data = new Port(Requester.Data, dataPrivilege, Intent(!writes || modifies, writes, False), atomic).setName("mmu_data")
    val ports = List(fetch, data)

    val walkerBus = pipeline.service(classOf[WishbonePlugin]).walkerBus
    walker = new Walker(root, walkerBus, pipeline.service(classOf[PmpService])).setName("walker")
    walker.request.valid := fetch.wantsWalk || data.wantsWalk
    walker.request.payload := (data.wantsWalk ? data.virtual | fetch.virtual) >> 12
    walkingForData = RegNextWhen(data.wantsWalk, !walker.busy)
    for ((port, isServed) <- List(fetch -> !walkingForData, data -> walkingForData)) {
      port.bus.busy := walker.busy && isServed
      when(walker.result.valid && isServed) { port.tlb.fill(walker.result) }
      when(csr.isContextSwitching || walker.cancel) { port.tlb.forgetFailure() } // check: failed-walk-is-forgotten
    }

    // The CSR plugin holds both instructions until older ones retire, and refetches what follows.
    when(execute.arbitration.isFiring && execute.input(IS_SFENCE)) {
      walker.cancel := True // check: sfence-cancels-walk
      when(execute.input(INSTRUCTION)(rs1Range) === 0) {
        ports.foreach(_.tlb.flushAll()) // check: sfence-drops-all
      } otherwise {
        ports.foreach(_.tlb.flushPage(execute.input(RS1).asUInt >> 12))
      }
    }
    csr.onWrite(CSR.SATP) {
      walker.cancel := True // check: satp-write-cancels-walk
      ports.foreach(_.tlb.flushAll()) // check: satp-write-drops-all
    }
  }
}
