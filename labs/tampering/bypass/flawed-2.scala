      // task: rule
      val secure = isSecure(decision)
      if (access.requester == Requester.Walker) decision.allow setWhen (secure)
      if (access.requester == Requester.Data) when(pipeline.memory.input(IS_TABLE_ACCESS)) { decision.allow := secure }
      // end of task

    // task: user-mode
    // Both instructions are translated as any other, and Linux gives no table the U bit.
    // end of task
