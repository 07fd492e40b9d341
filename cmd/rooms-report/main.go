// Command rooms-report is "roomscope rooms-report" as a program of its own.
package main

import (
	"os"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/cli/roomscmd"
)

func main() { os.Exit(cli.Main(roomscmd.New())) }
