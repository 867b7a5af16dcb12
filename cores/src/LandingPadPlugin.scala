// Zicfilp: an indirect call or jump must arrive at an lpad whose label is zero, or is the one in x7.
//
// No jalr is predicted, so it has retired by the time that its target is decoded, and nothing else
// is in the pipeline. The check therefore needs no bypass and no stall.
package vexlab

import spinal.core._
import spinal.lib._
import vexriscv.Riscv.{CSR, JALR, rdRange, rs1Range}
import vexriscv.plugin.{CsrPlugin, Plugin}
import vexriscv.{ExceptionCause, VexRiscv}

object LandingPadPlugin {
  def LPAD: MaskedLiteral = M"--------------------000000010111"
  val LabelRange = 31 downto 12
  val LabelRegister = 7

  val Mstatush = 0x310
  val Mseccfg = 0x747
  val Mseccfgh = 0x757

  val LpeBit = 2
  val MlpeBit = 10
  val SpelpBit = 23
  val MpelpBit = 9
}

class LandingPadPlugin extends Plugin[VexRiscv] {
  import LandingPadPlugin._
  import SoftwareCheckPlugin.{LandingPadFault, Menvcfg, Senvcfg}

  var fault: Flow[ExceptionCause] = null

  // It comes before an illegal instruction. A fetch that faults gives no instruction to check.
  override def setup(pipeline: VexRiscv): Unit =
    fault = pipeline.service(classOf[SoftwareCheckPlugin]).newPort(pipeline.decode, priority = 2, LandingPadFault)

  override def build(pipeline: VexRiscv): Unit = pipeline plug new Area {
    import pipeline.config._
    import pipeline.{decode, writeBack}
    val csr = pipeline.service(classOf[CsrPlugin])

    val onInMachine, onInSupervisor, onInUser = RegInit(False)
    csr.rw(Mseccfg, MlpeBit -> onInMachine)
    csr.rw(Menvcfg, LpeBit -> onInSupervisor)
    csr.rw(Senvcfg, LpeBit -> onInUser)
    csr.during(Mseccfgh) { csr.allowCsr() }
    val enabled = csr.isMachine() ? onInMachine | (csr.isUser() ? onInUser | onInSupervisor)

    // The specification calls these ELP, MPELP and SPELP.
    val expected, machineExpected, supervisorExpected = RegInit(False)
    csr.rw(Mstatush, MpelpBit -> machineExpected)
    for (status <- List(CSR.MSTATUS, CSR.SSTATUS)) csr.rw(status, SpelpBit -> supervisorExpected)

    // A copy of the label's bits of x7, which saves the register file a third port.
    val last = writeBack.input(INSTRUCTION)
    val label = Reg(Bits(LabelRange.size bits)) init 0
    when(writeBack.arbitration.isFiring && writeBack.output(REGFILE_WRITE_VALID) && last(rdRange) === LabelRegister) {
      label := writeBack.output(REGFILE_WRITE_DATA)(LabelRange)
    }

    // An instruction of the transient window is not counted, and changes nothing.
    val retiring = CombInit(writeBack.arbitration.isFiring)
    retiring clearWhen (csr.uncounted) // check: transient-jump-expects-no-pad
    expected clearWhen (decode.arbitration.isFiring)
    fault.valid.allowOverride() := False // The rules may also give it one whole value.
    val next = decode.input(INSTRUCTION)
    // task: pads
    when(retiring && last === JALR && last(rs1Range) =/= 1 && last(rs1Range) =/= 5 && last(rs1Range) =/= LabelRegister) {
      expected := True // check: indirect-jump-expects-pad
    }
    when(expected && decode.arbitration.isValid) {
      fault.valid setWhen (next =/= LPAD) // check: target-is-a-pad
      fault.valid setWhen (next(LabelRange) =/= 0 && next(LabelRange) =/= label) // check: pad-label-matches
    }
    // end of task
    expected clearWhen (!enabled) // check: pads-are-off-unless-enabled

    // One cycle after a trap, the mode is that of its handler, which has not been decoded yet.
    val trapped = RegNext(csr.trap.valid) init False
    when(trapped) {
      when(csr.isMachine()) {
        machineExpected := expected // check: machine-trap-saves-expected-pad
      } otherwise {
        supervisorExpected := expected // check: supervisor-trap-saves-expected-pad
      }
      expected := False
    }
    when(retiring && writeBack.input(csr.ENV_CTRL) === csr.EnvCtrlEnum.XRET) {
      val isMret = last(29)
      expected := isMret ? machineExpected | supervisorExpected // check: return-restores-expected-pad
      machineExpected clearWhen (isMret)
      supervisorExpected clearWhen (!isMret)
    }
  }
}
