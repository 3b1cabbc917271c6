def test_accessors_and_builders_use_their_fields(check):
    check("""
        #- shop/Order.java
        package shop;
        import lombok.*;
        @Data @Builder
        public class Order {
            private Coupon $0coupon;
            private boolean $1isPaid;
            int rate() { return «getCoupon»().«2|percent»(); }
        }

        #- shop/Coupon.java
        package shop;
        public class Coupon {
            @lombok.Getter private String $3code;
            private String $4secret;
            int $2percent() { return 1; }
        }

        #- shop/Checkout.java
        package shop;
        import java.util.List;
        import other.Proxy;
        class Rush extends Order {}
        class Checkout {
            void run(Rush order, List<Order> all) {
                order.«setCoupon»(null);
                if (order.«1|isPaid»()) order.«1|setPaid»(false);
                order.«getCoupon»().«3|getCode»();
                order.«getCoupon»().getSecret();
                all.stream().map(Order::«getCoupon»);
                Order.builder().«coupon»(null).«1|isPaid»(true).build().«getCoupon»();
                Proxy.around(order).‹getCoupon›();
            }
        }
    """)
