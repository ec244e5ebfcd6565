# `make image` needs no container engine. This holds the same files, because the same program writes them.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION=v0.0.0-dev
RUN CGO_ENABLED=0 go run -trimpath ./hack/release -version "$VERSION" -platforms "linux/${TARGETARCH:-$(go env GOARCH)}" -out rootfs rootfs

FROM scratch
ARG VERSION=v0.0.0-dev
COPY --from=build /src/rootfs/ /
LABEL org.opencontainers.image.source="https://github.com/master-dns/master-dns-operator"
LABEL org.opencontainers.image.version="$VERSION"
LABEL io.openshift.release.operator="true"
ENV PATH=/usr/bin
USER 65532:65532
ENTRYPOINT ["/usr/bin/master-dns-operator"]
