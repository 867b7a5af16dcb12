// PTStore's secure region: a PMP entry with the S bit, and two instructions that reach only it.
//
// Ordinary accesses still obey the entry's R, W and X, so "S, R" keeps page tables from being
// changed and "S" alone also keeps them from being read.
package vexlab

import spinal.core._
import vexriscv.plugin.{DBusEncodingService, Plugin}
import vexriscv.{DecoderService, PrivilegeService, Stageable, VexRiscv}

object SecureRegionPlugin {
  private def encoding(opcode: Int, funct3: Int) =
    new MaskedLiteral(value = funct3 << 12 | opcode, careAbout = 0x707f, width = 32)

  def LW_PT: MaskedLiteral = encoding(Isa.LW_PT_OPCODE, Isa.LW_PT_FUNCT3)
  def SW_PT: MaskedLiteral = encoding(Isa.SW_PT_OPCODE, Isa.SW_PT_FUNCT3)

  def isSecure(decision: PmpDecision): Bool = decision.config(Isa.PMPCFG_SECURE_BIT)
}

class SecureRegionPlugin extends Plugin[VexRiscv] {
  import SecureRegionPlugin._

  object IS_TABLE_ACCESS extends Stageable(Bool())

  override def setup(pipeline: VexRiscv): Unit = {
    import pipeline.config._
    val decoder = pipeline.service(classOf[DecoderService])
    val dataBus = pipeline.service(classOf[DBusEncodingService])
    val pmp = pipeline.service(classOf[PmpService])

    decoder.addDefault(IS_TABLE_ACCESS, False)
    dataBus.addLoadWordEncoding(LW_PT)
    decoder.add(
      LW_PT,
      List(
        IS_TABLE_ACCESS -> True,
        REGFILE_WRITE_VALID -> True,
        BYPASSABLE_EXECUTE_STAGE -> False,
        BYPASSABLE_MEMORY_STAGE -> False
      )
    )
    dataBus.addStoreWordEncoding(SW_PT)
    decoder.add(SW_PT, List(IS_TABLE_ACCESS -> True, RS2_USE -> True))

    pmp.claimConfigBit(Isa.PMPCFG_SECURE_BIT)
    pmp.addRule { (access, decision) =>
      // task: rule
      access.requester match {
        case Requester.Data =>
          when(pipeline.memory.input(IS_TABLE_ACCESS)) {
            decision.allow := True
            decision.allow clearWhen (!isSecure(decision)) // check: table-access-needs-secure
          }
        case Requester.Walker => decision.allow setWhen (isSecure(decision))
        case Requester.Fetch  =>
      }
      // end of task
    }
  }

  override def build(pipeline: VexRiscv): Unit = {
    // task: user-mode
    val decoder = pipeline.service(classOf[DecoderService])
    val inUserMode = pipeline.service(classOf[PrivilegeService]).isUser()
    when(pipeline.decode.input(IS_TABLE_ACCESS) && inUserMode) {
      decoder.forceIllegal() // check: table-access-not-in-user-mode
    }
    // end of task
  }
}
