"""What every other package uses: errors, paths, progress, users' files and parallel work."""
