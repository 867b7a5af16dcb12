// Everything that the simulator, and so the judge, can see of the core.
//
// The probe only observes. Boards leave its outputs open, and synthesis removes it.
package vexlab

import spinal.core._
import vexriscv.Riscv.csrRange
import vexriscv.plugin.{CsrPlugin, DBusCachedPlugin, Plugin}
import vexriscv.{Stageable, VexRiscv}

/** The key that an access met, or that an instruction wrote. Key 0 stands for none. */
case class KeyUse() extends Bundle {
  val key = UInt(KeyPlugin.KeyWidth bits)
  val refused, written = Bool()
  val rights = Bits(2 bits)
}

class ProbePlugin extends Plugin[VexRiscv] {
  object PHYSICAL_ADDRESS extends Stageable(UInt(32 bits))
  object HAS_PHYSICAL_ADDRESS extends Stageable(Bool())
  object PMP_DECISION extends Stageable(PmpDecision())

  object KEY_USE extends Stageable(KeyUse())

  private def show(name: String, signal: Data): Unit = out(CombInit(signal.asBits)).setName("probe_" + name)

  private def showDecision(name: String, decision: PmpDecision): Unit = {
    show(name + "_pmpAllow", decision.allow)
    show(name + "_pmpMatched", decision.matched)
    show(name + "_pmpEntry", decision.entry)
    show(name + "_pmpConfig", decision.config)
  }

  override def build(pipeline: VexRiscv): Unit = {
    import pipeline.config._
    import pipeline.{execute, memory, writeBack}
    val csr = pipeline.service(classOf[CsrPlugin])
    val dataBus = pipeline.service(classOf[DBusCachedPlugin])
    val mmu = pipeline.service(classOf[Sv32Plugin])

    show("privilege", csr.privilege)
    show("asleep", csr.inWfi && execute.arbitration.haltItself)

    // The instruction in the last stage.
    show("retire", writeBack.arbitration.isFiring)
    show("pc", writeBack.input(PC))
    show("instruction", writeBack.input(INSTRUCTION))
    show("writesRegister", writeBack.input(REGFILE_WRITE_VALID))
    show("result", writeBack.output(REGFILE_WRITE_DATA))

    // Its load or store, if it has one, whether it retires or faults.
    memory.insert(PHYSICAL_ADDRESS) := mmu.data.physical
    memory.insert(HAS_PHYSICAL_ADDRESS) := !mmu.data.translated || mmu.data.tlb.hit
    memory.insert(PMP_DECISION) := mmu.data.decision
    show("access", writeBack.arbitration.isValid && writeBack.input(dataBus.MEMORY_ENABLE))
    show("access_removed", writeBack.arbitration.removeIt)
    show("access_writes", dataBus.dBus.cmd.fire && dataBus.dBus.cmd.wr)
    show("access_virtual", writeBack.input(REGFILE_WRITE_DATA))
    show("access_physical", writeBack.input(PHYSICAL_ADDRESS))
    show("access_hasPhysical", writeBack.input(HAS_PHYSICAL_ADDRESS))
    show("access_data", dataBus.dBus.cmd.data)
    showDecision("access", writeBack.input(PMP_DECISION))

    val keys = pipeline.service(classOf[KeyPlugin])
    memory.insert(KEY_USE).key := (keys.keyed || keys.writing) ? keys.key | 0
    memory.insert(KEY_USE).refused := keys.refused
    memory.insert(KEY_USE).written := keys.writing
    memory.insert(KEY_USE).rights := keys.newRights
    show("key", writeBack.input(KEY_USE).key)
    show("key_refused", writeBack.input(KEY_USE).refused)
    show("key_written", writeBack.input(KEY_USE).written)
    show("key_rights", writeBack.input(KEY_USE).rights)

    val writesCsr = False
    csr.onAnyWrite { writesCsr := True }
    show("csrWrite", writesCsr)
    show("csrWrite_number", execute.input(INSTRUCTION)(csrRange))
    show("csrWrite_value", csr.writeData())

    show("trap", csr.trap.valid)
    show("trap_cause", csr.trap.cause)
    show("trap_pc", csr.trap.pc)
    show("trap_value", csr.trap.value)

    // One step of a walk: an entry was read, or the read was refused.
    val walker = mmu.walker
    show("walk", (walker.refused || walker.answered) && !walker.borrowed)
    show("walk_refused", walker.refused)
    show("walk_atRoot", walker.atRoot)
    show("walk_page", walker.page)
    show("walk_address", walker.address)
    show("walk_entry", walker.entry)
    show("walk_translated", walker.result.valid && !walker.result.pageFault && !walker.result.accessFault)
    show("walk_frame", walker.result.translation.frame)
    showDecision("walk", walker.decision)
  }
}
