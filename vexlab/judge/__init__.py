"""The judge. It sits outside the guest, and believes only the probe and physical memory."""
