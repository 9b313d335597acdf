ARG GO_IMAGE=golang:1.26-bookworm
ARG BASE_IMAGE=debian:bookworm-slim

FROM ${GO_IMAGE} AS build
WORKDIR /src
COPY . .
# Reproducible, because a stored snapshot stands in for a build only when the
# same digate measured it.
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -buildvcs=false -ldflags "-X main.release=${VERSION}" -o /digate ./cmd/digate

FROM ${BASE_IMAGE}
# The clang and LLVM that out-of-tree passes are built against and loaded into.
ARG LLVM_VERSION=19
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      ca-certificates ccache cmake g++ git make ninja-build python3 zlib1g-dev \
      clang-${LLVM_VERSION} lld-${LLVM_VERSION} llvm-${LLVM_VERSION} llvm-${LLVM_VERSION}-dev \
 && rm -rf /var/lib/apt/lists/*
ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/usr/lib/llvm-${LLVM_VERSION}/bin
COPY --from=build /digate /usr/local/bin/digate

# No shell in between: sh would drop inputs whose names have hyphens. No USER
# either: the runner needs root, which digate gives up for the workspace's owner.
ENTRYPOINT ["/usr/local/bin/digate"]
CMD ["action", "--as-owner"]
