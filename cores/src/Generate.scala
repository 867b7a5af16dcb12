// Writes VexRiscv.v. The arguments are a profile, then the class names of any plugins to leave out,
// and +NAME for each plugin to add, with its package.
package vexlab

import spinal.core._
import vexriscv.plugin.Plugin
import vexriscv.{VexRiscv, VexRiscvConfig}

object Generate {

  /** Other plugins need what these two offer, so something with nothing to do takes their place. */
  private def standIn(omitted: Plugin[VexRiscv]): Option[Plugin[VexRiscv]] = omitted match {
    case _: PmpPlugin  => Some(new PmpPlugin(entryCount = 0))
    case _: Sv32Plugin => Some(new NoMmuPlugin)
    case _             => None
  }

  private def instanceOf(className: String): Plugin[VexRiscv] =
    Class.forName(className).getConstructor().newInstance().asInstanceOf[Plugin[VexRiscv]]

  def main(args: Array[String]): Unit = {
    val (added, omitted) = args.tail.toList.partition(_.startsWith("+"))
    // LiteX resets synchronously, which also simulates faster.
    val config = SpinalConfig(defaultConfigForClockDomains = ClockDomainConfig(resetKind = SYNC))
    config.generateVerilog {
      val plugins = Profiles.all(args.head)(added.map(name => instanceOf(name.tail))).flatMap { plugin =>
        if (omitted.contains(plugin.getClass.getSimpleName)) standIn(plugin) else Some(plugin)
      }
      new VexRiscv(VexRiscvConfig(plugins))
    }
  }
}
