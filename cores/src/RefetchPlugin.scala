// Throws away instructions that were fetched before a change to code, to its permissions, or to the
// interrupts that may be taken.
package vexlab

import spinal.core._
import spinal.lib._
import vexriscv.plugin.{IBusCachedPlugin, Plugin}
import vexriscv.{JumpService, Stageable, VexRiscv}

class RefetchPlugin extends Plugin[VexRiscv] {
  object REFETCH extends Stageable(Bool())

  var requested: Bool = null
  var jump: Flow[UInt] = null

  /** Refetches whatever follows the instruction that is now in the execute stage. */
  def afterThisInstruction(): Unit = requested := True

  override def setup(pipeline: VexRiscv): Unit = {
    requested = False.allowOverride()
    jump = pipeline.service(classOf[JumpService]).createJumpInterface(pipeline.memory)
  }

  override def build(pipeline: VexRiscv): Unit = {
    import pipeline.{decode, execute, memory}
    val isFenceI = pipeline.service(classOf[IBusCachedPlugin]).FLUSH_ALL

    // fence.i empties the instruction cache for as long as it sits in the decode stage. It stays
    // there until older stores are on the bus, ahead of any refill.
    val olderInFlight = pipeline.stagesFromExecute.map(_.arbitration.isValid).orR
    decode.arbitration.haltItself setWhen (decode.arbitration.isValid && decode.input(isFenceI) && olderInFlight)
    requested setWhen (execute.input(isFenceI)) // check: fence-i-refetches

    execute.insert(REFETCH) := requested
    jump.valid := memory.arbitration.isValid && memory.input(REFETCH)
    jump.payload := memory.input(pipeline.config.PC) + 4
    memory.arbitration.flushNext setWhen (jump.valid)
  }
}
