package problemfile_test

import (
	"context"
	"fmt"

	"github.com/retrodict/retrodict/problemfile"
	"github.com/retrodict/retrodict/release"
)

func ExampleOpen() {
	ctx := context.Background()
	problem, err := problemfile.Open("../examples/problem.toml")
	if err != nil {
		panic(err)
	}
	if err := problem.Keys.Set("method", "tikhonov"); err != nil {
		panic(err)
	}
	options, err := problem.Options()
	if err != nil {
		panic(err)
	}
	c, err := problem.Load(ctx, false)
	if err != nil {
		panic(err)
	}
	analysis, err := release.Analyse(ctx, c, options)
	if err != nil {
		panic(err)
	}
	fmt.Println(analysis.Result.Method, c.Species)
	// Output: tikhonov [Cs-137 I-131]
}

func ExampleKeyError() {
	problem := problemfile.New()
	if err := problem.Keys.Set("alpha", "2"); err != nil {
		panic(err)
	}
	_, err := problem.Options()
	fmt.Println(err)
	// Output: auto would ignore alpha; leave it out, or choose a method that uses it: tikhonov, lasso, lp
}
