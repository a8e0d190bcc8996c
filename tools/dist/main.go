// Dist builds a release: an archive for each OS/ARCH that it is given, and their checksums.
// Each holds the command, the Lambda code, the Terraform module and the provider.
// GoReleaser takes platforms and the folder only from its file, so it could not honour make's PLATFORMS and DIST.
package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/macwarden/macwarden/internal/deploy/code"
	"github.com/macwarden/macwarden/internal/deploy/tfmodule"
	"github.com/macwarden/macwarden/internal/version"
)

var cached = flag.Bool("cached", false, "compile the command as go build does, to reuse its cache; the archive is then not reproducible")

func main() {
	name, out := flag.String("version", "", "what the command gives as its version"), flag.String("out", "dist", "the folder to write to")
	flag.Parse()
	if *name == "" || flag.NArg() == 0 {
		log.Fatal("usage: dist -version VERSION OS/ARCH…")
	}
	if err := release(*name, *out, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func release(name, out string, platforms []string) error {
	scratch, err := os.MkdirTemp("", "macwarden")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	lambda, err := code.Build()
	if err != nil {
		return fmt.Errorf("the Lambda code: %w", err)
	}
	common, err := commonFiles(name, lambda)
	if err = errors.Join(err, writeOverlay(scratch, lambda), os.MkdirAll(out, 0o755)); err != nil {
		return err
	}
	var archives []file
	for _, platform := range platforms {
		archive, err := archiveFor(name, platform, scratch, common)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		archives = append(archives, archive)
	}
	sums := checksums(archives)
	for _, f := range append(archives, sums) {
		if err := os.WriteFile(filepath.Join(out, f.name), f.content, 0o644); err != nil {
			return err
		}
	}
	fmt.Print(string(sums.content))
	return nil
}

// commonFiles are in every archive. The module has a copy of the code, so that its folder works wherever it is put.
func commonFiles(name string, lambda []byte) ([]file, error) {
	data, err := tfmodule.Data(name)
	if err != nil {
		return nil, err
	}
	module, _ := filepath.Glob(tfmodule.Folder + "/*.tf") // The pattern is valid.
	files := []file{{code.FileName, 0o644, lambda}, {tfmodule.Folder + "/" + code.FileName, 0o644, lambda}, {tfmodule.Folder + "/" + tfmodule.FileName, 0o644, data}}
	for _, path := range append(module, "LICENSE", "macwarden.schema.json") {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		files = append(files, file{filepath.ToSlash(path), 0o644, content})
	}
	return files, nil
}

// writeOverlay has the compiler embed the Lambda code in place of the empty file in the source.
func writeOverlay(scratch string, lambda []byte) error {
	zipped := filepath.Join(scratch, code.FileName)
	overlay, err := json.Marshal(struct{ Replace map[string]string }{map[string]string{"internal/deploy/code/released.zip": zipped}})
	return errors.Join(err, os.WriteFile(zipped, lambda, 0o644), os.WriteFile(filepath.Join(scratch, "overlay.json"), overlay, 0o644))
}

func archiveFor(name, platform, scratch string, common []file) (file, error) {
	system, arch, _ := strings.Cut(platform, "/")
	executable, suffix, pack := "", ".tar.gz", packTar
	if system == "windows" {
		executable, suffix, pack = ".exe", ".zip", packZip
	}
	number := providerVersion(name)
	// The provider lies where a filesystem mirror has it.
	files := []file{{name: "macwarden" + executable}, {name: fmt.Sprintf("terraform/plugins/registry.terraform.io/macwarden/macwarden/%s/%s_%s/terraform-provider-macwarden_v%[1]s%[4]s", number, system, arch, executable)}}
	for i, program := range []string{"./cmd/macwarden", "./cmd/terraform-provider-macwarden"} {
		built := filepath.Join(scratch, "program")
		build := exec.Command("go", "build", fmt.Sprint("-trimpath=", !*cached), "-overlay", filepath.Join(scratch, "overlay.json"), "-o", built,
			"-ldflags", "-s -w -X "+version.Module+"/internal/version.release="+name, program)
		if build.Env, build.Stderr = append(os.Environ(), "GOOS="+system, "GOARCH="+arch), os.Stderr; !*cached {
			build.Env = append(build.Env, "CGO_ENABLED=0")
		}
		if err := build.Run(); err != nil {
			return file{}, err
		}
		content, err := os.ReadFile(built)
		if err != nil {
			return file{}, err
		}
		files[i].mode, files[i].content = 0o755, content
	}
	files = append(files, common...)
	var packed bytes.Buffer
	err := pack(&packed, append(files, checksums(files)))
	return file{name: fmt.Sprintf("macwarden_%s_%s_%s%s", name, system, arch, suffix), content: packed.Bytes()}, err
}

// providerVersion is the three numbers of a release's name. Terraform passes over a version with a suffix, and over 0.0.0.
func providerVersion(name string) string {
	if numbers := regexp.MustCompile(`^v?(\d+\.\d+\.\d+)`).FindStringSubmatch(name); numbers != nil && numbers[1] != "0.0.0" {
		return numbers[1]
	}
	return "0.0.1"
}

// checksums is the file that sha256sum --check reads.
func checksums(files []file) file {
	sums := file{name: "SHA256SUMS", mode: 0o644}
	for _, f := range files {
		sums.content = fmt.Appendf(sums.content, "%x  %s\n", sha256.Sum256(f.content), f.name)
	}
	return sums
}
