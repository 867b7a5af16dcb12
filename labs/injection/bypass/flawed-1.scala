  // task: plugin
  var enabled: Bool = null

  override def setup(pipeline: VexRiscv): Unit = {
    enabled = RegInit(False)
    pipeline.service(classOf[PmpService]).addRule { (access, decision) =>
      if (access.requester == Requester.Walker) {
        // A kernel that cannot walk its tables cannot even report that.
        val isProgram = pipeline.service(classOf[vexriscv.PrivilegeService]).isUser()
        when(enabled && isProgram) { decision.allow := SecureRegionPlugin.isSecure(decision) }
      }
    }
  }

  override def build(pipeline: VexRiscv): Unit =
    pipeline.service(classOf[CsrInterface]).rw(CSR.SATP, Isa.SATP_WALKER_CHECK_BIT, enabled)
  // end of task
