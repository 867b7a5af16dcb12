// One register for S-mode. No load or store reaches a CSR, so the driver's bug cannot change it.
package vexlab

import spinal.core._
import vexriscv.VexRiscv
import vexriscv.plugin.{CsrInterface, Plugin}

class MyDefenseCsrPlugin extends Plugin[VexRiscv] {
  override def build(pipeline: VexRiscv): Unit = pipeline plug new Area {
    val csrs = pipeline.service(classOf[CsrInterface])
    val trustedPointer = RegInit(B(0, 32 bits))
    csrs.rw(Isa.CSR_MY_DEFENSE_CRED, trustedPointer)
  }
}
