import io.grpc.InsecureServerCredentials;
import io.grpc.MethodDescriptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.concurrent.locks.LockSupport;

/** The market's gRPC dependency, which is not instrumented. A call takes as many milliseconds as it asks for. */
public class Pricing {
    static final InetSocketAddress ADDRESS = new InetSocketAddress("127.0.0.1", 50051);
    static final MethodDescriptor<Integer, Integer> PRICE = MethodDescriptor.newBuilder(new Number(), new Number())
            .setType(MethodDescriptor.MethodType.UNARY)
            .setFullMethodName("market.Pricing/Price")
            .build();

    static class Number implements MethodDescriptor.Marshaller<Integer> {
        @Override
        public InputStream stream(Integer value) {
            return new ByteArrayInputStream(ByteBuffer.allocate(4).putInt(value).array());
        }

        @Override
        public Integer parse(InputStream bytes) {
            try {
                return ByteBuffer.wrap(bytes.readAllBytes()).getInt();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    static void price(Integer millis, StreamObserver<Integer> reply) {
        long end = System.nanoTime() + millis * 1_000_000L;
        while (System.nanoTime() < end) {
            LockSupport.parkNanos(end - System.nanoTime());
        }
        reply.onNext(42);
        reply.onCompleted();
    }

    public static void main(String[] arguments) throws Exception {
        NettyServerBuilder.forAddress(ADDRESS, InsecureServerCredentials.create())
                .addService(ServerServiceDefinition.builder("market.Pricing")
                        .addMethod(PRICE, ServerCalls.asyncUnaryCall(Pricing::price))
                        .build())
                .build()
                .start()
                .awaitTermination();
    }
}
