/* Upstream's build writes this file. It would name the optional libraries that are present. */
