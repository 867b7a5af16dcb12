// Halves the cost of PTStore's zero check: an lw.pt whose result is thrown away sets a CSR bit if
// the word was not zero, so that a scan needs no second instruction for each word.
package vexlab

import spinal.core._
import vexriscv.Riscv.rdRange
import vexriscv.VexRiscv
import vexriscv.plugin.{CsrInterface, Plugin}

class ZeroCheckPlugin extends Plugin[VexRiscv] {
  override def build(pipeline: VexRiscv): Unit = pipeline plug new Area {
    import pipeline.config._
    import pipeline.writeBack

    val sawNonzero = RegInit(False)
    pipeline.service(classOf[CsrInterface]).rw(Isa.CSR_SNONZERO, sawNonzero)

    val instruction = writeBack.input(INSTRUCTION)
    when(writeBack.arbitration.isFiring && instruction === SecureRegionPlugin.LW_PT && instruction(rdRange) === 0) {
      sawNonzero setWhen (writeBack.output(REGFILE_WRITE_DATA) =/= 0) // check: scan-sees-nonzero
    }
  }
}
