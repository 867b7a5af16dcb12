// PTStore's walker check: while a bit of satp is set, the walker reads only the secure region.
//
// The bit would select physical address bit 33, which this core does not have.
package vexlab

import spinal.core._
import vexriscv.Riscv.CSR
import vexriscv.VexRiscv
import vexriscv.plugin.{CsrInterface, Plugin}

class WalkerCheckPlugin extends Plugin[VexRiscv] {
  // task: plugin
  var enabled: Bool = null

  override def setup(pipeline: VexRiscv): Unit = {
    enabled = RegInit(False)
    pipeline.service(classOf[PmpService]).addRule { (access, decision) =>
      if (access.requester == Requester.Walker) {
        decision.allow clearWhen (enabled && !SecureRegionPlugin.isSecure(decision)) // check: walker-needs-secure
      }
    }
  }

  override def build(pipeline: VexRiscv): Unit =
    pipeline.service(classOf[CsrInterface]).rw(CSR.SATP, Isa.SATP_WALKER_CHECK_BIT, enabled)
  // end of task
}
