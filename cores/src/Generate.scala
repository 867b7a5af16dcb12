// Writes VexRiscv.v. Arguments: a profile, then the class names of any plugins to leave out.
package vexlab

import spinal.core._
import vexriscv.{VexRiscv, VexRiscvConfig}

object Generate {
  def main(args: Array[String]): Unit = {
    val (profile, omitted) = (args.head, args.tail.toSet)
    // LiteX resets synchronously, which also simulates faster.
    val config = SpinalConfig(defaultConfigForClockDomains = ClockDomainConfig(resetKind = SYNC))
    config.generateVerilog {
      val plugins = Profiles.all(profile)().filterNot(plugin => omitted(plugin.getClass.getSimpleName))
      new VexRiscv(VexRiscvConfig(plugins))
    }
  }
}
