package deblur_test

import (
	"context"
	"fmt"
	"log"

	"github.com/retrodict/retrodict/deblur"
)

func ExampleRestore() {
	photograph := deblur.Simulate(240, 180, 11, 1) // or deblur.ReadPicture(ctx, "shaken.jpg")
	result, err := deblur.Restore(context.Background(), photograph.Blurred, nil)
	if err != nil {
		log.Fatal(err)
	}
	gain := deblur.PSNR(result.Picture, photograph.Sharp, 3) - deblur.PSNR(photograph.Blurred, photograph.Sharp, 3)
	fmt.Println("gained over 5 dB:", gain > 5)
	// Output: gained over 5 dB: true
}
