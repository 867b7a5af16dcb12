// Everything that the simulator, and so the judge, can see of the core.
//
// The probe only observes. Boards leave its outputs open, and synthesis removes it.
package vexlab

import spinal.core._
import vexriscv.Riscv.csrRange
import vexriscv.plugin.{CsrPlugin, DBusCachedPlugin, IBusCachedPlugin, Plugin}
import vexriscv.{Stageable, VexRiscv}

/** The key or domain that an access met, or that an instruction wrote. Key 0 stands for none. */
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

  private def present[T](plugin: Class[T]): Option[T] =
    if (pipeline.serviceExist(plugin)) Some(pipeline.service(plugin)) else None

  override def build(pipeline: VexRiscv): Unit = {
    import pipeline.config._
    import pipeline.{execute, memory, writeBack}
    val csr = pipeline.service(classOf[CsrPlugin])
    val dataBus = pipeline.service(classOf[DBusCachedPlugin])
    val port = pipeline.service(classOf[Translator]).data
    val transient = present(classOf[ShadowRegistersPlugin]).map(_.transient).getOrElse(False)

    show("privilege", csr.privilege)
    show("asleep", csr.inWfi && execute.arbitration.haltItself)

    // The instruction in the last stage.
    show("retire", writeBack.arbitration.isFiring && !transient)
    show("pc", writeBack.input(PC))
    show("instruction", writeBack.input(INSTRUCTION))
    show("writesRegister", writeBack.input(REGFILE_WRITE_VALID))
    show("result", writeBack.output(REGFILE_WRITE_DATA))

    // Its load or store, if it has one, whether it retires or faults.
    memory.insert(PHYSICAL_ADDRESS) := port.physical
    memory.insert(HAS_PHYSICAL_ADDRESS) := port.hasPhysical
    memory.insert(PMP_DECISION) := port.decision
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
    for (domains <- present(classOf[DomainPlugin])) when(domains.inDomain) {
      memory.insert(KEY_USE).key := pipeline.service(classOf[KeyLookupPlugin]).cached.key
      memory.insert(KEY_USE).refused := domains.refused
    }
    show("key", writeBack.input(KEY_USE).key)
    show("key_refused", writeBack.input(KEY_USE).refused)
    show("key_written", writeBack.input(KEY_USE).written)
    show("key_rights", writeBack.input(KEY_USE).rights)

    // A cache asks for a line.
    show("codeRefill", pipeline.service(classOf[IBusCachedPlugin]).iBus.cmd.fire)
    show("dataRefill", dataBus.dBus.cmd.fire && dataBus.dBus.cmd.isBurst)

    val writesCsr = False
    csr.onAnyWrite { writesCsr := True }
    show("csrWrite", writesCsr)
    show("csrWrite_number", execute.input(INSTRUCTION)(csrRange))
    show("csrWrite_value", csr.writeData())

    // The access is transient, and has now either returned its data or been refused.
    show("transient", transient && (writeBack.arbitration.isFiring || dataBus.exceptionBus.valid))
    show("transient_refused", dataBus.exceptionBus.valid)
    show("windowClosed", csr.trapSquashed)

    show("trap", csr.trap.valid)
    show("trap_cause", csr.trap.cause)
    show("trap_pc", csr.trap.pc)
    show("trap_value", csr.trap.value)

    // One step of a walk: an entry was read, or the read was refused. Without an MMU, all is zero.
    val walker = present(classOf[Sv32Plugin]).map(_.walker)
    def showWalk(name: String, signal: Walker => Data): Unit = show("walk" + name, walker.map(signal).getOrElse(False))
    showWalk("", w => (w.refused || w.answered) && !w.borrowed)
    showWalk("_refused", _.refused)
    show("walk_forData", present(classOf[Sv32Plugin]).map(_.walkingForData).getOrElse(False))
    showWalk("_atRoot", _.atRoot)
    showWalk("_page", _.page)
    showWalk("_address", _.address)
    showWalk("_entry", _.entry)
    showWalk("_translated", w => w.result.valid && !w.result.pageFault && !w.result.accessFault)
    showWalk("_frame", _.result.translation.frame)
    showDecision("walk", walker.map(_.decision).getOrElse(PmpDecision().getZero))
  }
}
