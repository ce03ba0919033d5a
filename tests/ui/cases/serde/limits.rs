use needle::NeedleTool;

macro_rules! parts {
    ($($name:ident $key:ident)*) => {
        $(
            #[derive(NeedleTool)]
            struct $name {
                $key: u8,
            }
        )*

        #[derive(NeedleTool)]
        struct Wide {
            $(#[serde(flatten)] $key: Option<$name>,)*
        }
    };
}

parts!(A a B b C c D d E e F f G g H h I i);

fn main() {}
