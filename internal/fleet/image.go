package fleet

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// An Image is an AMI.
type Image struct {
	ID            ImageID
	Name          string
	Description   string
	State         string
	Architecture  string
	Owner         string
	OwnerAlias    string
	Marketplace   bool
	Billing       Billing
	RootDevice    string
	RootGiB       int32
	RootEncrypted bool
	// Devices are the image's other mappings.
	Devices []string
	Tags    Tags
}

// Available reports whether the image can be launched.
func (i Image) Available() bool { return i.State == "available" }

var macOSInName = regexp.MustCompile(`(?i)macos[-_ ]?(?:[a-z]+[-_ ])?(\d{2}(?:\.\d+){1,2})\b`)

// MacOS is the image's macOS version, where its tag, name or description gives one.
func (i Image) MacOS() string {
	if version := i.Tags[TagMacOS]; version != "" {
		return version
	}
	for _, text := range []string{i.Name, i.Description} {
		if match := macOSInName.FindStringSubmatch(text); match != nil {
			return match[1]
		}
	}
	return ""
}

// Firmware lists, for each major version, the newest macOS that a host can
// boot until its next scrub (H14).
type Firmware []string

// TooOldFor reports whether the firmware is known not to boot a version.
func (f Firmware) TooOldFor(macOS string) bool {
	version := VersionNumbers(macOS)
	if len(version) == 0 {
		return false
	}
	newestMajor := 0
	for _, entry := range f {
		if newest := VersionNumbers(entry); len(newest) > 0 {
			if newest[0] == version[0] {
				return slices.Compare(version, newest) > 0
			}
			newestMajor = max(newestMajor, newest[0])
		}
	}
	return newestMajor > 0 && version[0] > newestMajor
}

// VersionNumbers gives three numbers, or none for what is not a version.
func VersionNumbers(version string) []int {
	numbers := make([]int, 3)
	for i, part := range strings.SplitN(version, ".", len(numbers)) {
		n, err := strconv.Atoi(part)
		if err != nil {
			return nil
		}
		numbers[i] = n
	}
	return numbers
}

// NewestVersion is empty if none of the texts is a version.
func NewestVersion(versions []string) (newest string) {
	for _, version := range versions {
		if slices.Compare(VersionNumbers(version), VersionNumbers(newest)) > 0 {
			newest = version
		}
	}
	return newest
}

// SwapObstacle says why an instance cannot be swapped to an image (S2, H14).
// The root's size is none: the new root is the larger of the image's and the present one.
func SwapObstacle(instance Instance, image Image, firmware Firmware) string {
	differs := func(a, b string) bool { return a != "" && b != "" && a != b }
	switch {
	case !image.Available():
		return fmt.Sprintf("%s is %s", image.ID, image.State)
	case image.Architecture != instance.Architecture:
		return fmt.Sprintf("%s is for %s, and the instance is %s", image.ID, image.Architecture, instance.Architecture)
	case image.Marketplace:
		return fmt.Sprintf("%s comes from AWS Marketplace", image.ID)
	case !slices.Equal(image.Billing.ProductCodes, instance.Billing.ProductCodes),
		differs(image.Billing.Usage, instance.Billing.Usage),
		differs(image.Billing.Virtualization, instance.Billing.Virtualization):
		return fmt.Sprintf("%s differs from the instance in product code, billing or virtualization type; an image built from the instance's own would allow it", image.ID)
	case firmware.TooOldFor(image.MacOS()):
		return fmt.Sprintf("the firmware of %s boots at most macOS %s, not %s; one scrub updates it", instance.Placement.Host, List(firmware), image.MacOS())
	}
	return ""
}
